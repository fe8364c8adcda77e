.PHONY: demo test test-engines test-ecosystems test-live soak mutate bench schema check-plans lint typecheck build

demo: build
	@node dist/cli/main.js demo

test: build
	npx vitest run

test-engines: build
	npx vitest run --config vitest.engines.config.ts

test-ecosystems: build
	npx vitest run --config vitest.ecosystems.config.ts

test-live: build
	npx vitest run --config vitest.live.config.ts

schema: build
	node -e "import('./dist/config/json-schema.js').then((m) => fs.writeFileSync('config/koryluspilot.schema.json', m.configJsonSchema()))"
	npx tsc --project scripts
	npx rolldown --config scripts/reference/rolldown.config.ts >/dev/null
	node .cache/reference/write.js

soak: build
	npx vitest run --config vitest.soak.config.ts

mutate: node_modules/.package-lock.json
	npx stryker run

bench: build
	npx vitest run --config bench/vitest.config.ts

check-plans: build
	node test/plan/real-plans.mjs "$(DIR)"

lint: node_modules/.package-lock.json
	npx biome check --error-on-warnings .

typecheck: node_modules/.package-lock.json
	npx tsc --noEmit
	npx tsc --project scripts

build: node_modules/.package-lock.json
	@rm -rf dist
	@npm run --silent build

# No dependency needs its install script.
node_modules/.package-lock.json: package.json package-lock.json
	npm ci --ignore-scripts
