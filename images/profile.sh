# The system's profile resets PATH in a login shell, and agent CLIs run their commands in one.
export PATH="${PILOT_PATH:+$PILOT_PATH:}$PATH"
