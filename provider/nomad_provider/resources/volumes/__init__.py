"""What the six volume resources share.

`decide`, `occupants` and the rules of each kind are pure. `handler` and its subclasses gather
the facts for them, and carry out what they say.
"""
