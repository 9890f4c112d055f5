#!/usr/bin/env python
from whowrote.cli import main

if __name__ == "__main__":
    main()
