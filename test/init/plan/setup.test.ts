import { describe, expect, test } from 'vitest';
import { configFor, workflow } from '../config-for.js';

describe('setup installs what the gate runs', () => {
  test("pip's packages are CI's, from a make target too, and the project is editable", async () => {
    const { setup, runs } = await configFor({
      'pyproject.toml': '[build-system]',
      'tox.ini': '[testenv]',
      'needs/test.txt': 'coverage',
      Makefile: 'coverage:\n\tpython -m pip install -U pip -r needs/test.txt .\n\tcoverage run -m unittest\n',
      ...workflow({ build: ['make coverage'] }),
    });
    expect(setup).toEqual(['python3 -m pip install --user -r needs/test.txt -e .']);
    expect(runs).toEqual(['coverage run -m unittest']);
  });

  test('pytest is added where the tests need it and nothing names it', async () => {
    const { setup, runs } = await configFor({ 'requirements.txt': 'flask', 'tests/test_a.py': 'def test_a(): pass' });
    expect([setup.at(-1), ...runs]).toEqual(['python3 -m pip install --user pytest', 'python3 -m pytest']);
  });

  test("Poetry's project is tested by its own job, not by one that checks out another", async () => {
    const other = { uses: 'actions/checkout@v4', with: { repository: 'other/app' } };
    const { setup, runs } = await configFor({
      'pyproject.toml': '[tool.poetry.group.dev.dependencies]\npytest = "8"',
      ...workflow({ test: [other, 'poetry run pytest other'], build: ['poetry install', 'poetry run pytest -q'] }),
    });
    expect([setup.at(-1), ...runs]).toEqual([expect.stringMatching(/^poetry install/), 'poetry run pytest -q']);
  });

  test("a make target runs in Poetry's environment", async () => {
    const { runs } = await configFor({
      'pyproject.toml': '[tool.poetry.dependencies]\npytest = "8"',
      Makefile: 'test:\n\tpytest',
    });
    expect(runs).toEqual(['poetry run make test']);
  });

  test("Rust's channel and components come from rustup", async () => {
    const { setup, runs, image } = await configFor({
      'Cargo.toml': '',
      'rust-toolchain.toml': '[toolchain]\nchannel = "nightly-2025-01-01"',
      ...workflow({ lint: ['cargo clippy -- -Dwarnings\ncargo fmt --check'] }),
    });
    expect(image).toBe('rust:1-bookworm');
    expect(runs).toEqual(['cargo clippy -- -Dwarnings', 'cargo fmt --check', 'cargo test --workspace']);
    expect(setup.join('\n')).toMatch(/rustup toolchain install.+component add clippy.+component add rustfmt/s);
  });
});
