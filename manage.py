#!/usr/bin/env python
from annotator.site.cli import main

if __name__ == "__main__":
    main()
