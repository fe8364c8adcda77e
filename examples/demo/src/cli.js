import { formatAmount, parseAmount } from './money.js';
import { splitEvenly } from './split.js';

try {
  const [amount = '', ...names] = process.argv.slice(2);
  const parts = splitEvenly(parseAmount(amount), names.length);
  for (const [index, name] of names.entries()) console.log(name, formatAmount(parts[index]));
} catch (error) {
  console.error(`${error.message}\nUsage: splitbill AMOUNT NAME...`);
  process.exitCode = 1;
}
