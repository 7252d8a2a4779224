# Each target sets up what it needs on a fresh machine. None needs Docker.

VENV ?= .venv
BIN := $(VENV)/bin
PYTEST_ARGS ?= -n 3 --dist worksteal
PYTHON ?= $(shell for python in python3 python3.15 python3.14; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 14))' 2>/dev/null && echo $$python && break; done)

# $(call missing,PROGRAM,PACKAGE) is the Debian package, unless the program is on PATH.
missing = $(if $(shell command -v $(1)),,$(2))

# conda-forge may have neither service for Linux on other CPUs, where mongod then runs emulated.
ifeq ($(shell uname -s),Linux)
ifneq ($(shell uname -m),x86_64)
SERVICE_PACKAGES = $(call missing,redis-server,redis-server) \
	$(call missing,mongod,$(call missing,qemu-x86_64-static,$(call missing,qemu-x86_64,qemu-user-static)))
endif
endif
TEST_PACKAGES = $(call missing,git,git) $(call missing,chromium,chromium) $(call missing,promtool,prometheus)

define install_packages
@packages="$(strip $(1))"; \
if [ -z "$$packages" ]; then :; \
elif [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
	apt-get update -q && DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends $$packages; \
else \
	echo "Install these first: sudo apt-get install --no-install-recommends $$packages" >&2; exit 1; \
fi
endef

.PHONY: run test lint bench chaos services test-programs

run: services
	@exec $(BIN)/podsync up --sample

test: $(VENV)/.with-dev services test-programs
	$(BIN)/python -m pytest $(PYTEST_ARGS)

lint: $(VENV)/.with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.with-dev $(VENV)/.with-bench services
	$(BIN)/python -m tests.bench $(ARGS)

chaos: $(VENV)/.with-dev services
	$(BIN)/python -m tests.chaos $(ARGS)

services: $(VENV)/.installed
	$(call install_packages,$(SERVICE_PACKAGES))
	@$(BIN)/python -m podsync.stack

test-programs:
	$(call install_packages,$(TEST_PACKAGES))

$(BIN)/pip:
	$(if $(PYTHON),,$(error podsync needs Python 3.14 or later; name yours with `make PYTHON=/path/to/python3`))
	$(call install_packages,$(shell $(PYTHON) -c 'import ensurepip' 2>/dev/null || echo python3-venv))
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: setup.cfg | $(BIN)/pip
	$(BIN)/pip install -q --editable .
	@touch $@

$(VENV)/.with-%: $(VENV)/.installed
	$(BIN)/pip install -q --editable '.[$*]'
	@touch $@
