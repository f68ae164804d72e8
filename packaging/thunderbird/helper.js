// The connection to the helper, gnusmail/desktop/thunderbird, which makes every decision.

const PROTOCOL = 1;

const pending = new Map();
let port = null;
let lastId = 0;

/** A failure, as its cause and its remedy. */
function failure(cause, remedy) {
  return Object.assign(new Error(cause), { remedy });
}

function connect() {
  port = messenger.runtime.connectNative("gnusmail");
  port.onMessage.addListener(({ id, answer, error }) => {
    const { resolve, reject } = pending.get(id);
    pending.delete(id);
    error ? reject(failure(...error)) : resolve(answer);
  });
  port.onDisconnect.addListener(() => {
    port = null;
    for (const { reject } of pending.values()) {
      reject(failure("gnusmail cannot be reached.", "To connect it, run: gnusmail thunderbird install"));
    }
    pending.clear();
  });
}

/** Runs one of the helper's operations, and starts the helper if need be. */
function ask(operation, parameters) {
  return new Promise((resolve, reject) => {
    if (!port) connect();
    pending.set(++lastId, { resolve, reject });
    port.postMessage({ id: lastId, protocol: PROTOCOL, operation, arguments: parameters });
  });
}
