def act(view):
    return view.legal_actions[4 % len(view.legal_actions)]
