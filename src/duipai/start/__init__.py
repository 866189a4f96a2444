"""The first five minutes: templates, problems from the browser, and what works on this machine."""
