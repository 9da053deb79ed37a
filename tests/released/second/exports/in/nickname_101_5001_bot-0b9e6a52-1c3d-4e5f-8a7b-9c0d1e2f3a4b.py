def act(view):
    return view.legal_actions[1 % len(view.legal_actions)]
