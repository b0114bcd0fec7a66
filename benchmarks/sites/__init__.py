"""Dragoman and its peers, each started on loopback and driven through one interface."""
