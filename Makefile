# Needs only Python 3.11 to 3.13 and make. Options pass through: make bench ARGS="--source masks.zip"
PYTHON ?= $(shell command -v python3.11 || command -v python3)
VENV := .venv
BIN := $(VENV)/bin
# The install has three stages, so that `make bench` waits only for what it needs.
CAN_DOWNLOAD := $(VENV)/can-download
CAN_RUN := $(VENV)/can-run
INSTALLED := $(VENV)/installed
STARTED := $(VENV)/started
CAN_RUN_WITH_STACK := $(if $(filter --cluster% --help,$(ARGS)),$(CAN_RUN),$(STARTED))
DATASET ?= twmask
CLUSTER_COMMANDS := cluster-up cluster-down cluster-status cluster-logs cluster-destroy

# uv installs in parallel. It is not fetched for that, since it would ignore pip's mirrors.
UV ?= $(shell command -v uv)
PIP_INSTALL := $(if $(UV),$(UV) pip install --python $(BIN)/python,$(BIN)/pip install --no-compile --use-pep517)

# Installs those entries of requirements.lock that a file in requirements/ names.
INSTALL_STAGE = awk 'NR == FNR {named[$$1]; next} /^[a-z]/ {split($$1, parts, "=="); is_on = parts[1] in named} is_on' \
	requirements/$(1).txt requirements.lock > $(VENV)/$(1).lock && $(PIP_INSTALL) --quiet --require-hashes -r $(VENV)/$(1).lock
NAMES = $(BIN)/uv pip compile --constraint requirements.lock --universal --python-version 3.11 --no-header --no-annotate
DOWNLOADERS := ansible-core cryptography py-rattler supervisor
BUILDERS := editables hatchling

# The install compiles nothing. With this set, as in many images, each command would do it anew.
unexport PYTHONDONTWRITEBYTECODE

# The samples of a regression run, and its folder. BASE is an earlier run's result.json or folder.
SAMPLES ?= --for-gate
RUN := reports/regression-$(shell date +%Y%m%d-%H%M%S)

# pytest's exit status where ARGS leave nothing for one of the two passes of `make test`.
NO_TEST_CHOSEN := 5

# The real files, for the benchmark of the harness itself.
DATA ?= ../shared/data
HOURLY ?= $(DATA)/twmask-hourly.tar.xz
FULL ?= $(DATA)/twmask-full.tar.xz

.PHONY: perf perf-reading perf-mending perf-experiment perf-settings perf-endurance perf-scale perf-gate
.PHONY: perf-release perf-sample perf-stopping perf-ratios perf-advise perf-plan perf-clone perf-loading
.PHONY: stack download test-with-cluster test-without-cluster
ifeq ($(filter test-with-cluster download,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif
.PHONY: bench regression install test-quick test test-docker test-servers test-faults test-all lint schema lock lock-stack $(CLUSTER_COMMANDS)

bench: $(CAN_RUN_WITH_STACK)
	$(BIN)/harness bench --dataset $(DATASET) $(ARGS)

# A wrong answer (status 1) still goes on to the comparison, which names it.
regression: $(CAN_RUN_WITH_STACK)
	@test -e "$(BASE)" || { echo "Name an earlier result: make regression BASE=reports/baseline"; exit 2; }
	$(BIN)/harness bench --dataset $(DATASET) $(SAMPLES) --out "$(RUN)" $(ARGS) || test $$? = 1
	$(BIN)/harness compare "$(BASE)" "$(RUN)" --out "$(RUN)/compare.html" >/dev/null 2>&1 || true
	$(BIN)/harness compare "$(BASE)" "$(RUN)" --out "$(RUN)/compare.md"

perf: perf-release perf-sample perf-advise perf-ratios perf-loading perf-reading

perf-ratios perf-advise: perf-%: $(INSTALLED)
	$(BIN)/python -m perf $* --hourly "$(HOURLY)" --full "$(FULL)" $(ARGS)

perf-experiment perf-mending perf-release perf-settings perf-endurance: perf-%: $(INSTALLED)
	$(BIN)/python -m perf $* --hourly "$(HOURLY)" $(ARGS)

perf-reading perf-scale perf-gate perf-stopping perf-plan perf-clone: perf-%: $(INSTALLED)
	$(BIN)/python -m perf $* $(ARGS)

perf-sample perf-loading: perf-%: $(INSTALLED)
	$(BIN)/python -m perf $* --full "$(FULL)" $(ARGS)

cluster-up: override ARGS += $(if $(PROVIDER),--provider $(PROVIDER))
$(CLUSTER_COMMANDS): cluster-%: $(CAN_RUN)
	$(BIN)/harness cluster $* $(ARGS)

install: $(INSTALLED)

test-quick: $(INSTALLED)
	$(BIN)/pytest -n auto -m "not (cluster or thorough or slow)" $(ARGS)

# The cluster's tests leave a core idle much of the time, so the others run beside them.
test: stack
	$(MAKE) --jobs=2 --output-sync --keep-going test-with-cluster test-without-cluster

test-with-cluster:
	$(BIN)/pytest -m "cluster and not slow" $(ARGS) || test $$? = $(NO_TEST_CHOSEN)

test-without-cluster:
	$(BIN)/pytest -m "not (cluster or slow)" $(ARGS) || test $$? = $(NO_TEST_CHOSEN)

# Both kinds of test need Java and Hive's libraries, and must not download them at the same time.
stack: $(INSTALLED)
	$(BIN)/python -c "from harness.maintain.work import program; program.built()"

# Some of the faults and providers need root, and what .ci/tools installs.
test-faults: $(INSTALLED)
	$(BIN)/pytest -m fault $(ARGS)

test-docker: $(INSTALLED)
	$(BIN)/pytest tests/providers/test_docker*.py $(ARGS)

# Kerberos needs a compiler, and the headers that .ci/tools installs.
test-servers: $(INSTALLED)
	$(BIN)/pip install --quiet --editable '.[kerberos]'
	$(BIN)/pytest $(patsubst %,tests/providers/test_%.py,external guarded hive3 kerberos protected) $(ARGS)

test-all: $(INSTALLED)
	$(BIN)/pip install --quiet --editable '.[spark,kerberos,trino]'
	$(BIN)/pytest $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd ansible && PATH="$(abspath $(BIN)):$$PATH" ansible-lint --offline

schema: $(INSTALLED)
	$(BIN)/python -c "import json; from harness.results.model import Result; \
		print(json.dumps(Result.model_json_schema(), indent=1))" > docs/result.schema.json

lock: $(INSTALLED)
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--generate-hashes --no-header --quiet -o requirements.lock
	printf '%s\n' $(DOWNLOADERS) | $(NAMES) - | sed 's/==.*//' | uniq > requirements/download.txt
	printf '%s\n' $(BUILDERS) | $(NAMES) pyproject.toml - | sed 's/==.*//' | uniq > requirements/run.txt

lock-stack: $(INSTALLED)
	cd ansible && $(abspath $(BIN))/ansible-playbook lock.yml

$(CAN_DOWNLOAD): requirements.lock requirements/download.txt
	$(PYTHON) -m venv $(VENV)
	@$(call INSTALL_STAGE,download)
	@touch $@

$(CAN_RUN): $(CAN_DOWNLOAD) pyproject.toml requirements/run.txt
	@echo "Installing harness into $(VENV)"
	@$(call INSTALL_STAGE,run)
	@$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	@touch $@

$(INSTALLED): $(CAN_RUN)
	$(PIP_INSTALL) --quiet --require-hashes -r requirements.lock
	@touch $@

$(STARTED): $(CAN_DOWNLOAD) pyproject.toml requirements/run.txt
	@$(MAKE) --no-print-directory --jobs=2 $(CAN_RUN) download
	@touch $@

# If this fails, the start of the cluster tries again, and explains the failure. With a home of its own,
# it leaves a download of that cluster alone.
download: $(CAN_DOWNLOAD)
	@echo "Downloading Java, Hadoop and Hive (530 MB), unless they are in the cache"
	@cd ansible && ANSIBLE_HOME="$(abspath $(VENV))/ansible" LC_ALL=C.UTF-8 \
		HARNESS_HOME="$(abspath $(VENV))" HARNESS_CACHE="$(abspath $(or $(HARNESS_CACHE),$(XDG_CACHE_HOME:%=%/harness)))" \
		"$(abspath $(BIN))/ansible-playbook" download.yml </dev/null >/dev/null 2>&1 || true
