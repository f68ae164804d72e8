// Keeps the buttons' labels in step with the selection, and makes the moves that a key stands for.

const CLEAR_LABEL_AFTER_MS = 200;
const POPUP_SIZE = { width: 460, height: 380 };

// By tab: the selection, and a promise of what is shown for it. A key does what was shown.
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

/** Thunderbird shows no header for several messages, so the toolbar's button speaks for those. */
function buttonFor(selection) {
  return selection.messages.length === 1 ? messenger.messageDisplayAction : messenger.action;
}

function show(tabId, view, { label, notice }) {
  if (views.get(tabId) !== view) return;
  for (const button of [messenger.messageDisplayAction, messenger.action]) {
    button.setLabel({ tabId, label: button === buttonFor(view.selection) ? label : "" });
    button.setTitle({ tabId, title: notice || null });
  }
}

/** The view of a tab's selection. It is made anew if the selection has changed, or if `afresh`. */
async function viewOf(tabId, afresh = false) {
  const selection = await readSelection(tabId);
  const ids = selection.messages.map(({ id }) => id).join();
  if (!afresh && views.get(tabId)?.ids === ids) return views.get(tabId);

  const view = { ids, selection, display: suggest(selection).catch(displayOf) };
  views.set(tabId, view);
  const slow = setTimeout(show, CLEAR_LABEL_AFTER_MS, tabId, view, { label: "" });
  view.display.then((display) => {
    clearTimeout(slow);
    show(tabId, view, display);
  });
  return view;
}

/** Without `isUserAction`, Thunderbird's Ctrl+Z would not undo a move. */
async function file(tabId, { moves }) {
  try {
    for (const [folderId, messageIds] of Object.entries(moves)) {
      await messenger.messages.move(messageIds, folderId, { isUserAction: true });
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
  const { selection, display } = await viewOf(tab.id);
  const option = command !== "popup" && (await display).options.find((each) => each.command === command);
  if (option) {
    await file(tab.id, option);
  } else if (selection.messages.length) {
    await openPopupWindow(tab);
  }
});

messenger.mailTabs.onSelectedMessagesChanged.addListener((tab) => void viewOf(tab.id));
messenger.messageDisplay.onMessagesDisplayed.addListener((tab) => void viewOf(tab.id));
messenger.tabs.onRemoved.addListener((tabId) => views.delete(tabId));
messenger.runtime.onStartup.addListener(() => void (port || connect())); // before the first message needs it
