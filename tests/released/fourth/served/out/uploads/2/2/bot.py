def act(view:
