"""The model `scripted:reader`, which reads a transcript with fixed rules and needs no key."""
