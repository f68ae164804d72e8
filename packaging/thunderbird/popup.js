// The popup: the reasons, a search over the folders, and leaving mail in the inbox.
// Whatever comes from mail is set as textContent, so it stays text.

const background = await messenger.runtime.getBackgroundPage();
const openedFor = new URLSearchParams(location.search).get("tab"); // only if it is a window
const [activeTab] = await messenger.tabs.query({ active: true, currentWindow: true });
const tabId = openedFor ? Number(openedFor) : activeTab.id;
const commands = await messenger.commands.getAll();
const [notice, search, list, template] = ["notice", "search", "options", "option"].map((id) =>
  document.getElementById(id),
);
search.focus();
document.body.classList.toggle("window", Boolean(openedFor));
addEventListener("keydown", (event) => event.key === "Escape" && window.close());
if (openedFor) addEventListener("blur", () => window.close());

const view = await background.refresh(tabId);
const selection = await view.selection;
const display = await view.display;
let reasons = new Map();
let chosen = 0;

function say(text, isWarning) {
  notice.textContent = text;
  notice.hidden = !text;
  notice.classList.toggle("warning", isWarning);
}

function sayError(error) {
  say(background.displayOf(error).notice, true);
}

function choose(place) {
  chosen = Math.max(0, Math.min(place, list.children.length - 1));
  [...list.children].forEach((row, each) => {
    row.id = `option-${each}`;
    row.ariaSelected = each === chosen;
  });
  list.children[chosen]?.scrollIntoView({ block: "nearest" });
  search.setAttribute("aria-activedescendant", `option-${chosen}`);
}

function makeRow({ title, figure = "", notes = [] }, act, key = "") {
  const row = template.content.firstElementChild.cloneNode(true);
  row.querySelector(".title").textContent = title;
  row.querySelector(".figure").textContent = figure;
  row.querySelector("kbd").textContent = key;
  for (const note of notes) {
    row.querySelector("ul").appendChild(document.createElement("li")).textContent = note;
  }
  row.addEventListener("mousemove", () => choose([...list.children].indexOf(row)));
  row.addEventListener("click", () => act().then(() => window.close(), sayError));
  return row;
}

function filingRow(option) {
  const key = commands.find(({ name }) => name === option.command)?.shortcut;
  const notes = [...option.notes, ...(reasons.get(option.folder) ?? [])];
  return makeRow({ ...option, notes }, () => background.file(tabId, option), key);
}

async function dismiss() {
  await background.ask("dismiss", { selection });
  await background.refresh(tabId);
}

function suggestedRows() {
  const rows = display.options.map(filingRow);
  if (display.can_dismiss) {
    rows.push(makeRow({ title: "Leave in the inbox" }, dismiss));
    rows.at(-1).classList.add("dismiss");
  }
  return rows;
}

async function render() {
  const typed = search.value.trim();
  const found = typed && (await background.ask("find", { selection, typed }));
  if (typed !== search.value.trim()) return;
  list.replaceChildren(...(found ? found.map(filingRow) : suggestedRows()));
  if (found && !found.length) say("No folder has such a name.", false);
  else say(display.notice, display.is_warning);
  choose(chosen);
}

let rendered = render().catch(sayError);

search.addEventListener("input", () => {
  chosen = 0;
  rendered = render().catch((error) => {
    list.replaceChildren();
    sayError(error);
  });
});

search.addEventListener("keydown", async (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    choose(chosen + step);
  } else if (event.key === "Enter" && !event.isComposing) {
    await rendered; // or a quick typist would file to what matched a letter earlier
    list.children[chosen]?.click();
  }
});

// The reasons may wait on the mail server, so they come last.
if (display.options.length) {
  reasons = new Map(Object.entries(await background.ask("reasons", { selection }).catch(() => ({}))));
  if (!search.value) await render();
}
