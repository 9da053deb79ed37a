def act(view):
    return view.legal_actions[3 % len(view.legal_actions)]
