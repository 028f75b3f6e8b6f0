"""Reassemble EtC images without their key, to show an owner what a holder could see."""
