def act(view):
    return view.legal_actions[6 % len(view.legal_actions)]
