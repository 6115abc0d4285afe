/*
 * Stand-ins for the programs through which WSL2 and Windows reach each other. The first argument names the program.
 * `WINDOWS_ROOT` is a folder with the drive `c/` and `registry.json`.
 */
const { spawnSync } = require('node:child_process');
const { existsSync, readFileSync, writeFileSync } = require('node:fs');
const { userInfo } = require('node:os');
const nodePath = require('node:path');

const { WINDOWS_ROOT: root, WINDOWS_USER: user, WINDOWS_DISTRO: distro } = process.env;
const registryFile = nodePath.join(root, 'registry.json');
const registry = existsSync(registryFile) ? JSON.parse(readFileSync(registryFile, 'utf8')) : {};
const toLinux = (path) => nodePath.join(root, 'c', path.replace(/^C:/, '').replaceAll('\\', '/'));
const wordsOf = (line) => line.match(/"[^"]*"|\S+/g);

/** As in WslClient.cpp: only the words after `--exec` lose their quotes, and errors are UTF-16 on stdout. */
function wsl(words) {
  const option = (flag) => words[words.indexOf(flag) + 1];
  if (option('-d') !== distro || option('-u') !== userInfo().username) {
    process.stdout.write('Error code: Wsl/Service/WSL_E_DISTRO_NOT_FOUND\r\n', 'utf16le');
    return 255;
  }
  const [program, ...args] = words.slice(words.indexOf('--exec') + 1).map((word) => word.replaceAll('"', ''));
  return spawnSync(program, args, { stdio: 'inherit', env: { PATH: '/usr/bin:/bin' } }).status;
}

/** Runs a batch file. Its bytes are in the console's code page until `chcp`, which consumes stdin if it is given it. */
function runBatchFile(file, args) {
  let [encoding, echoes, status] = ['latin1', true, 0];
  for (const bytes of readFileSync(file, 'latin1').split('\r\n').filter(Boolean)) {
    const line = Buffer.from(bytes, 'latin1').toString(encoding).replace('%*', args.join(' '));
    if (echoes && !line.startsWith('@')) console.log(`C:\\>${line}`);
    if (line === '@echo off') echoes = false;
    else if (line.startsWith('wsl.exe ')) status = wsl(wordsOf(line));
    else if (line.startsWith('chcp 65001')) {
      encoding = 'utf8';
      if (!line.includes('<nul')) readFileSync(0);
      if (!line.includes('>nul')) console.log('Active code page: 65001');
    } else throw new Error(`Not a command: ${line}`);
  }
  return status;
}

const programs = {
  'cmd.exe'(args) {
    const [command, ...rest] = args.slice(args.indexOf('/c') + 1);
    if (command !== 'set') return runBatchFile(command.replaceAll('\\', '/'), rest);
    const text = `LOCALAPPDATA=C:\\Users\\${user}\\AppData\\Local\r\n`;
    process.stdout.write(text, args.includes('/u') ? 'utf16le' : 'latin1');
  },
  wslpath: ([flag, path]) => console.log(flag === '-u' ? toLinux(path) : `\\\\wsl.localhost\\${distro}\\`),
  'reg.exe'([verb, key, ...rest]) {
    if (verb === 'add') registry[key] = rest[rest.indexOf('/d') + 1];
    else if (!(key in registry)) return 1;
    if (verb === 'delete') delete registry[key];
    writeFileSync(registryFile, JSON.stringify(registry));
  },
  /** What Chrome on Windows does to start a native host. The host's parent is a new process each time, as in WSL. */
  'start-host'([key, origin]) {
    const { path, allowed_origins } = JSON.parse(readFileSync(toLinux(registry[key]), 'utf8'));
    return allowed_origins.includes(origin) ? runBatchFile(toLinux(path), [origin, '--parent-window=0']) : 1;
  },
};

process.exitCode = programs[process.argv[2]](process.argv.slice(3)) ?? 0;
