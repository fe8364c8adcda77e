.PHONY: demo test test-engines soak bench check-plans lint typecheck build

demo: build
	@node dist/cli/main.js demo

test: build
	npx vitest run

soak: build
	npx vitest run --config vitest.soak.config.ts

bench: build
	npx vitest run --config bench/vitest.config.ts

check-plans: build
	node test/plan/real-plans.mjs "$(DIR)"

test-engines: build
	npx vitest run --config vitest.engines.config.ts

lint: node_modules/.package-lock.json
	npx biome check --error-on-warnings .

typecheck: node_modules/.package-lock.json
	npx tsc --noEmit

build: node_modules/.package-lock.json
	@rm -rf dist
	@npx tsc

# No dependency needs its install script.
node_modules/.package-lock.json: package.json package-lock.json
	npm ci --ignore-scripts
