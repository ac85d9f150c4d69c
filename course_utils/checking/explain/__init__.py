"""The kinds of explanation for a failing answer, one to a module. `review` chooses among them."""
