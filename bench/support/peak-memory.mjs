// Loaded with --import: a Node.js process that ends appends its peak memory, in MB, to a file.
import { appendFileSync } from 'node:fs';

process.on('exit', () => appendFileSync(process.env.PEAK_MEMORY_FILE, `${process.resourceUsage().maxRSS / 1024}\n`));
