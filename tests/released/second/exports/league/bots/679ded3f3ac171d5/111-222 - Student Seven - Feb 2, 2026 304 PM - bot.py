def act(view):
    return view.legal_actions[8 % len(view.legal_actions)]
