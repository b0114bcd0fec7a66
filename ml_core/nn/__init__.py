"""Pretrained networks, and the loop that trains ours."""
