"""The demo: a sample project, and a scripted model that drives the real agent."""
