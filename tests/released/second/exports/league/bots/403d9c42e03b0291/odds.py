def act(view):
    return view.legal_actions[5 % len(view.legal_actions)]
