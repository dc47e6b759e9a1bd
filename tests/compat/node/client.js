// Node's client, which has no TLS. Each line of input is a command, and gets a line of output.
'use strict';

const readline = require('node:readline');
const { promisify } = require('node:util');
const zookeeper = require('node-zookeeper-client');

const client = zookeeper.createClient(process.argv[2], { retries: 10 });
const call = (method, ...values) => promisify(client[method]).call(client, ...values);
const own = [new zookeeper.ACL(zookeeper.Permission.ALL, new zookeeper.Id('auth', ''))];

const commands = {
  create: (path, text) =>
    call('create', path, Buffer.from(text), own, zookeeper.CreateMode.EPHEMERAL_SEQUENTIAL),
  get: (path) => call('getData', path),
  set: async (path, text) => (await call('setData', path, Buffer.from(text))).version,
  acl: async (path) => (await call('getACL', path)).map(({ id }) => `${id.scheme}:${id.id}`),
  watch: (path) => call('getData', path, (event) => console.log(`event ${event.name}`)),
};

client.on('connected', () => console.log(`session ${client.getSessionId().toString('hex')}`));
client.connect();

readline.createInterface({ input: process.stdin }).on('line', (line) => {
  const [name, ...values] = line.split(' ');
  commands[name](...values).then(
    (result) => console.log(`reply ${result}`),
    (failure) => console.log(`reply ${failure}`),
  );
});
