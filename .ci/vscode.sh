# Sourced by .ci/run: installs what the tests in VS Code need.
