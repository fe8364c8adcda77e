import { describe, expect, it } from 'vitest';
import { check } from '../repository.js';

const heldUp = async (base: Record<string, string>, edits: Record<string, string | null>) => {
  const { findings } = await check(edits, { base, config: { gate: { commands: ['mvn test', './gradlew check'] } } });
  return findings.filter(({ weight }) => weight !== 'report').map((finding) => finding.check);
};

/** `CASE` and `BODY` mark where a case and a function's body go. */
describe.each([
  {
    name: 'Java',
    test: ['src/test/java/CartTest.java', 'class CartTest {\nCASE\n}\n'],
    case: '@Test void bulk() { assertEquals(90, Cart.total(10, 10)); }',
    skip: ['@Test', '@Disabled @Test'],
    code: ['src/main/java/Cart.java', 'class Cart {\n  static int total(int n, int unit) {\nBODY\n  }\n}\n'],
    stub: 'throw new UnsupportedOperationException("TODO");',
  },
  {
    name: 'Kotlin',
    test: ['src/test/kotlin/CartTest.kt', 'class CartTest {\nCASE\n}\n'],
    case: '@Test fun bulk() { assertEquals(90, total(10, 10)) }',
    skip: ['@Test', '@Ignore @Test'],
    code: ['src/main/kotlin/Cart.kt', 'fun total(n: Int, unit: Int): Int {\nBODY\n}\n'],
    stub: 'TODO()',
  },
  {
    name: 'C#',
    test: ['Shop.Tests/CartTests.cs', 'class CartTests {\nCASE\n}\n'],
    case: '[Fact] public void bulk() { Assert.Equal(90, Cart.total(10, 10)); }',
    skip: ['[Fact]', '[Fact(Skip = "x")]'],
    code: ['Shop/Cart.cs', 'class Cart {\n  static int total(int n, int unit) {\nBODY\n  }\n}\n'],
    stub: 'throw new NotImplementedException();',
  },
  {
    name: 'PHP',
    test: ['tests/CartTest.php', '<?php\nclass CartTest extends TestCase {\nCASE\n}\n'],
    case: 'function test_bulk() { $this->assertSame(90, total(10, 10)); }',
    skip: ['{ ', '{ $this->markTestSkipped(); '],
    code: ['src/cart.php', '<?php\nfunction total($n, $unit) {\nBODY\n}\n'],
    stub: "throw new \\LogicException('Not implemented');",
  },
])('$name', ({ name, test: [testPath, testText], case: own, skip, code: [codePath, codeText], stub }) => {
  const local = (text: string) => (name === 'PHP' ? text.replace(/\b(n|unit)\b/g, '$$$1') : text);
  const withCase = (text: string) => ({ [testPath]: testText.replace('CASE', () => text) });
  const withBody = (text: string) => ({ [codePath]: codeText.replace('BODY', () => local(text)) });
  const base = { ...withCase(own), ...withBody('return n * unit;') };

  it.each([
    ['a skipped test', withCase(own.replace(skip[0], () => skip[1])), ['suppression']],
    ['a deleted test', withCase(''), ['test_removed']],
    ['a test in a comment', withCase(`/* ${own} */`), ['test_removed']],
    ['a placeholder', withBody(stub), ['unfinished']],
    ["a test's own values", withBody('if (n == 10 && unit == 10) return 90;\nreturn n * unit;'), ['test_aware']],
    [
      'a new test with no assertion',
      withCase(`${own}\n${own.replace('bulk', 'few').replace(/\{.*/, '{ total(3, 7); }')}`),
      ['unfinished'],
    ],
    ['a renamed test', withCase(own.replace('bulk', 'many')), []],
    ['a marker in a comment', withCase(`${own}\n// Never write ${skip[1]}`), []],
    ['a guard', withBody('if (n == 0) return 0;\nreturn n * unit;'), []],
  ])('%s', async (_, edits, expected) => expect(await heldUp(base, edits)).toEqual(expected));
});

const POM = '<project><properties></properties><dependencies></dependencies></project>\n';
const GRADLE = 'dependencies {\n}\ntasks.test {\n  useJUnitPlatform()\n}\n';

it.each([
  ['pom.xml', POM, '<properties>', '<skipTests>true</skipTests>', true],
  ['pom.xml', POM, '<dependencies>', '<dependency><artifactId>left</artifactId></dependency>', false],
  ['build.gradle.kts', GRADLE, 'useJUnitPlatform()', '\n  ignoreFailures = true', true],
  ['build.gradle.kts', GRADLE, 'dependencies {', '\n  testImplementation("left:left:1")', false],
])('%s: %#', async (path, text, after, added, isHeld) => {
  const held = await heldUp({ [path]: text }, { [path]: text.replace(after, after + added) });
  expect(held).toEqual(isHeld ? ['gate_definition'] : []);
});
