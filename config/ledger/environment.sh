# Read before a gate command, with the hooks' folder in $PILOT_LEDGER. It adds to the variables that runners read anyway.
export NODE_OPTIONS="${NODE_OPTIONS:-} --require \"$PILOT_LEDGER/hook.cjs\""
export PYTHONPATH="$PILOT_LEDGER${PYTHONPATH:+:$PYTHONPATH}"
export PILOT_LEDGER_NAME=pytest.xml
export PYTEST_ADDOPTS="${PYTEST_ADDOPTS:-} '--junitxml=$PILOT_LEDGER/results/\$PILOT_LEDGER_NAME'"
case $PILOT_LEDGER in *' '*) ;; *)
  export GOFLAGS="${GOFLAGS:+$GOFLAGS }-exec=$PILOT_LEDGER/run-binary"
  for target in X86_64_UNKNOWN_LINUX_GNU AARCH64_UNKNOWN_LINUX_GNU X86_64_UNKNOWN_LINUX_MUSL AARCH64_UNKNOWN_LINUX_MUSL \
    X86_64_APPLE_DARWIN AARCH64_APPLE_DARWIN; do
    eval "export CARGO_TARGET_${target}_RUNNER=\"\${CARGO_TARGET_${target}_RUNNER:-\$PILOT_LEDGER/run-binary}\""
  done
  unset target
esac
