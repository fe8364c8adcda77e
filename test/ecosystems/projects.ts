/** A small project whose one test gets `RIGHT` from a real dependency. None names a registry. */
export interface SmallProject {
  name: string;
  files: Record<string, string>;
  /** What its developer ran to write the lockfile. */
  lock?: string;
  /** Matches what `init` must write, so that no other manager passes in this one's place. */
  uses: RegExp;
}

/** Only the test holds this text. */
export const RIGHT = 'corner-shop';

const NODE = {
  '.gitignore': 'node_modules\n.yarn\n.pnp.*\n',
  'package.json': JSON.stringify({ scripts: { test: 'node shop.test.js' }, dependencies: { slugify: '^1.6.6' } }),
  'shop.test.js': `require('node:assert').equal(require('slugify')('Corner Shop', { lower: true }), '${RIGHT}');\n`,
};

const PYTHON = {
  '.gitignore': '__pycache__\n*.egg-info\n.venv\n.tox\n.pdm-*\n',
  'shop/__init__.py': 'from slugify import slugify\n\n\ndef address(name):\n    return slugify(name)\n',
  'tests/__init__.py': '',
  'tests/test_shop.py': `from shop import address\n\n\ndef test_address():\n    assert address("Corner Shop") == "${RIGHT}"\n`,
};

const pyproject = (backend: string, module: string, more = '') => `[project]
name = "shop"
version = "1.0.0"
requires-python = ">=3.10"
dependencies = ["python-slugify>=8"]

[build-system]
requires = ["${backend}"]
build-backend = "${module}"

${more}
`;

const JAVA = {
  '.gitignore': 'target\nbuild\n.gradle\n',
  'src/main/java/shop/Shop.java': `package shop;

import org.apache.commons.lang3.StringUtils;

class Shop {
  static String address(String name) {
    return StringUtils.lowerCase(name).replace(' ', '-');
  }
}
`,
  'src/test/java/shop/ShopTest.java': `package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class ShopTest {
  @Test
  void address() {
    assertEquals("${RIGHT}", Shop.address("Corner Shop"));
  }
}
`,
};

const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId>
  <artifactId>shop</artifactId>
  <version>1.0.0</version>
  <properties>
    <maven.compiler.release>21</maven.compiler.release>
  </properties>
  <dependencies>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-lang3</artifactId>
      <version>3.17.0</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.11.4</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
`;

const BUILD_GRADLE = `plugins { id 'java' }

repositories { mavenCentral() }

dependencies {
  implementation 'org.apache.commons:commons-lang3:3.17.0'
  testImplementation 'org.junit.jupiter:junit-jupiter:5.11.4'
  testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
}

test {
  useJUnitPlatform()
  testLogging.exceptionFormat = 'full'
}
`;

const GO_TEST = `package shop

import (
\t"testing"

\t"github.com/iancoleman/strcase"
)

func TestAddress(t *testing.T) {
\tif got, want := strcase.ToKebab("Corner Shop"), "${RIGHT}"; got != want {
\t\tt.Errorf("got %s, want %s", got, want)
\t}
}
`;

const RUST_TEST = `use heck::ToKebabCase;

#[test]
fn address() {
    assert_eq!("Corner Shop".to_kebab_case(), "${RIGHT}");
}
`;

export const PROJECTS: SmallProject[] = [
  { name: 'npm', files: NODE, lock: 'npm install', uses: /npm ci/ },
  { name: 'pnpm', files: NODE, lock: 'npx --yes pnpm@10 install', uses: /pnpm install/ },
  {
    name: 'Yarn 1',
    files: NODE,
    lock: 'npx --yes yarn@1 install --non-interactive --registry "$(npm config get registry)"',
    uses: /yarn install --frozen-lockfile/,
  },
  {
    name: 'Yarn 4',
    files: NODE,
    lock: `YARN_ENABLE_TELEMETRY=0 YARN_NPM_REGISTRY_SERVER=$(npm config get registry) \\
      npx --yes --package @yarnpkg/cli-dist@4 yarn install`,
    uses: /yarn install --immutable/,
  },
  { name: 'Bun', files: NODE, lock: 'npx --yes bun@1 install', uses: /bun install/ },
  {
    name: 'pip',
    files: { ...PYTHON, 'requirements.txt': 'python-slugify>=8\npytest\n' },
    uses: /-r requirements\.txt/,
  },
  {
    name: 'uv',
    files: {
      ...PYTHON,
      'pyproject.toml': pyproject('hatchling', 'hatchling.build', '[dependency-groups]\ndev = ["pytest"]'),
    },
    lock: 'uv lock',
    uses: /uv sync/,
  },
  {
    name: 'Poetry',
    files: {
      ...PYTHON,
      'pyproject.toml': pyproject(
        'poetry-core',
        'poetry.core.masonry.api',
        '[tool.poetry.group.dev.dependencies]\npytest = "*"',
      ),
    },
    lock: 'poetry lock',
    uses: /poetry (install|sync)/,
  },
  {
    name: 'PDM',
    files: {
      ...PYTHON,
      'pyproject.toml': pyproject('pdm-backend', 'pdm.backend', '[dependency-groups]\ntest = ["pytest"]'),
    },
    lock: 'PDM_CHECK_UPDATE=false pdm lock --group :all',
    uses: /pdm (install|sync)/,
  },
  {
    name: 'Hatch',
    files: {
      ...PYTHON,
      'pyproject.toml': pyproject(
        'hatchling',
        'hatchling.build',
        '[tool.hatch.envs.default]\ndependencies = ["pytest"]\nscripts = { test = "pytest" }',
      ),
    },
    uses: /hatch (run|test)/,
  },
  {
    name: 'tox',
    files: {
      ...PYTHON,
      'pyproject.toml': pyproject('setuptools', 'setuptools.build_meta'),
      'tox.ini': '[tox]\nenvlist = py\n\n[testenv]\ndeps = pytest\ncommands = pytest\n',
    },
    uses: /\btox\b/,
  },
  {
    name: 'Go',
    files: {
      'go.mod': 'module shop\n\ngo 1.24\n\nrequire github.com/iancoleman/strcase v0.3.0\n',
      'shop_test.go': GO_TEST,
    },
    // Go's cache is read-only otherwise, and the scratch home could not be removed.
    lock: 'go mod tidy -modcacherw',
    uses: /go test/,
  },
  {
    name: 'Cargo',
    files: {
      '.gitignore': 'target\n',
      'Cargo.toml': '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n\n[dependencies]\nheck = "0.5"\n',
      'src/lib.rs': '//! A shop.\n',
      'tests/shop.rs': RUST_TEST,
    },
    lock: 'cargo generate-lockfile',
    uses: /cargo test/,
  },
  { name: 'Maven', files: { ...JAVA, 'pom.xml': POM }, uses: /\bmvn\b/ },
  {
    name: 'Gradle',
    files: { ...JAVA, 'settings.gradle': "rootProject.name = 'shop'\n", 'build.gradle': BUILD_GRADLE },
    uses: /\bgradle\b/,
  },
];
