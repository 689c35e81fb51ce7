"""Dialogs and cards for work across branches."""
