def act(view):
    return view.legal_actions[7 % len(view.legal_actions)]
