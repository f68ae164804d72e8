// Keeps the buttons' labels in step with the selection, and makes the moves that a key stands for.

const CLEAR_LABEL_AFTER_MS = 200;
const POPUP_SIZE = { width: 460, height: 380 };

// By tab: promises of the selection, and of what is shown for it. A key does what was shown.
const views = new Map();

async function suggest(selection) {
  const answer = await ask("suggest", { selection });
  if (!answer.wanted) return answer;
  for (const message of selection.messages.filter(({ id }) => answer.wanted.includes(id))) {
    message.start = await readStart(message.id);
  }
  return suggest(selection);
}

function displayOf({ message, remedy = "" }) {
  return { label: message, notice: `${message} ${remedy}`, is_warning: true, options: [] };
}

/** The toolbar's button has the label if no header is in view, as when several messages are selected. */
async function buttonFor(tabId, list) {
  const mailTab = await messenger.mailTabs.get(tabId).catch(() => null); // none for a message's own tab
  const hasHeader = list.messages.length === 1 && (!mailTab || mailTab.messagePaneVisible);
  return hasHeader ? messenger.messageDisplayAction : messenger.action;
}

async function show(tabId, view, { label, notice }) {
  const labelled = await view.button;
  if (views.get(tabId) !== view) return;
  for (const button of [messenger.messageDisplayAction, messenger.action]) {
    button.setLabel({ tabId, label: button === labelled ? label : "" });
    button.setTitle({ tabId, title: notice || null });
  }
}

/** Asks the helper about a list of selected messages, and shows its answer. */
function update(tabId, list) {
  const selection = readSelection(list);
  const view = {
    ids: idsIn(list),
    selection,
    button: buttonFor(tabId, list),
    display: selection.then(suggest).catch(displayOf),
  };
  views.set(tabId, view);
  const slow = setTimeout(show, CLEAR_LABEL_AFTER_MS, tabId, view, { label: "" });
  view.display.then((display) => {
    clearTimeout(slow);
    show(tabId, view, display);
  });
  return view;
}

async function refresh(tabId) {
  return update(tabId, await listSelected(tabId));
}

/** A list of more than one page never counts as unchanged. */
function viewOf(tabId, list) {
  return !list.id && views.get(tabId)?.ids === idsIn(list) ? views.get(tabId) : update(tabId, list);
}

function idsIn(list) {
  return list.messages.map(({ id }) => id).join();
}

/** Thunderbird's ids of the messages beside this one that have these Message-IDs, each if it is the only one. */
async function findBeside(messageId, headerMessageIds) {
  const found = [];
  for (const headerMessageId of headerMessageIds) {
    const { folder } = await messenger.messages.get(messageId);
    const { messages } = await messenger.messages.query({ folderId: folder.id, headerMessageId });
    if (messages.length === 1) found.push(messages[0].id);
  }
  return found;
}

/** Without `isUserAction`, Thunderbird's Ctrl+Z would not undo a move. */
async function file(tabId, { moves, thread = [] }) {
  try {
    for (const [folderId, messageIds] of Object.entries(moves)) {
      const others = await findBeside(messageIds[0], thread);
      await messenger.messages.move([...messageIds, ...others], folderId, { isUserAction: true });
    }
  } catch (error) {
    show(tabId, views.get(tabId), displayOf(failure("Thunderbird could not move it.", error.message)));
  }
}

/** A button's own popup is not given the keyboard in Thunderbird 153, so a key opens it as a window. */
async function openPopupWindow(tab) {
  const { left, top, width } = await messenger.windows.get(tab.windowId);
  await messenger.windows.create({
    type: "popup",
    url: `popup.html?tab=${tab.id}`,
    allowScriptsToClose: true,
    left: Math.round(left + (width - POPUP_SIZE.width) / 2),
    top: top + 140,
    ...POPUP_SIZE,
  });
}

// A key that has nothing to file opens the popup, which says why.
messenger.commands.onCommand.addListener(async (command, tab) => {
  const { selection, display } = viewOf(tab.id, await listSelected(tab.id));
  const option = command !== "popup" && (await display).options.find((each) => each.command === command);
  if (option) {
    await file(tab.id, option);
  } else if ((await selection).messages.length) {
    await openPopupWindow(tab);
  }
});

messenger.mailTabs.onSelectedMessagesChanged.addListener((tab, list) => void viewOf(tab.id, list));
messenger.messageDisplay.onMessagesDisplayed.addListener((tab, list) => void viewOf(tab.id, list));
messenger.tabs.onRemoved.addListener((tabId) => views.delete(tabId));
messenger.runtime.onStartup.addListener(() => void (port || connect())); // before the first message needs it
