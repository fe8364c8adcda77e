export const CONFIG_FILE = 'koryluspilot.toml';
