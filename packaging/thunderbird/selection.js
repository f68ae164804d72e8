// Describes the selected messages to the helper, in the shapes of selection.py.

const MOST_SELECTED = 1000;
const START_BYTES = 128 * 1024;

// Listing an account's folders is slow, so it is done again only after a change.
const accounts = new Map();
for (const source of [messenger.folders, messenger.identities]) {
  for (const event of ["onCreated", "onDeleted", "onRenamed", "onMoved", "onUpdated"]) {
    source[event]?.addListener(() => accounts.clear());
  }
}

async function describeAccount(accountId) {
  if (!accounts.has(accountId)) {
    const identities = await messenger.identities.list(accountId);
    const folders = await messenger.folders.query({ accountId });
    accounts.set(accountId, {
      addresses: identities.map((identity) => identity.email),
      folders: Object.fromEntries(folders.map((folder) => [folder.path, folder.id])),
    });
  }
  return accounts.get(accountId);
}

function listSelected(tabId) {
  return messenger.mailTabs
    .getSelectedMessages(tabId)
    .catch(() => messenger.messageDisplay.getDisplayedMessages(tabId)); // a message's own tab or window
}

async function headersIn(page) {
  const headers = [...page.messages];
  while (page.id && headers.length <= MOST_SELECTED) {
    page = await messenger.messages.continueList(page.id);
    headers.push(...page.messages);
  }
  if (page.id) messenger.messages.abortList(page.id);
  return headers.filter((header) => header.folder); // a message opened from a file has none
}

async function readSelection(list) {
  const selection = { messages: [], accounts: {} };
  for (const { id, folder, headerMessageId, author, size } of await headersIn(list)) {
    selection.accounts[folder.accountId] ??= await describeAccount(folder.accountId);
    selection.messages.push({
      id,
      account: folder.accountId,
      message_id: headerMessageId,
      author,
      in_inbox: folder.specialUse.includes("inbox"),
      size,
    });
  }
  return selection;
}

/** A message's first bytes, as Latin-1. */
async function readStart(messageId) {
  const file = await messenger.messages.getRaw(messageId);
  const bytes = new Uint8Array(await file.slice(0, START_BYTES).arrayBuffer());
  return Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
}
