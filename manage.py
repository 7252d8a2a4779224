#!/usr/bin/env python3
"""`python manage.py X` equals `podsync X`."""

from podsync.management import main

if __name__ == "__main__":
    main()
