"""What `packaging/package.py` builds with: one folder, and each system's installer from it."""
