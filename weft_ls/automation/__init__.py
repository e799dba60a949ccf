"""What moves the board while nobody is at it: auto run, GitHub, schedules, webhooks and notifications."""
