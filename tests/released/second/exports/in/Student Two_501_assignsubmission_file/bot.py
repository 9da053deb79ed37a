def act(view):
    return view.legal_actions[2 % len(view.legal_actions)]
