def act(view):
    return view.legal_actions[-1]
