// Students' work is only ever set as text or as the source of an image, so it cannot run.

const $ = (id) => document.getElementById(id);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

async function ask(route, body) {
  const response = await fetch(route, body && { method: "POST", body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function report(text, failed = false) {
  $("status").textContent = text;
  $("status").className = failed ? "failed" : "";
}

function reportFault(what, error) {
  const isGone = error instanceof TypeError;
  report(`${what} ${isGone ? "Run coursekit mark again, and open its new address." : error.message}`, true);
}

// A change stays in the browser's storage until the server has written it to marks.csv.
const draftKey = (answer) => `coursekit-mark-${answer.id}`;
const unsaved = new Set();
let isSaving = false;

function save(answer) {
  localStorage.setItem(draftKey(answer), JSON.stringify({ mark: answer.mark, comment: answer.comment }));
  unsaved.add(answer);
  flush();
}

async function flush() {
  if (isSaving || !unsaved.size) return;
  isSaving = true;
  try {
    while (unsaved.size) {
      const [answer] = unsaved;
      const draft = localStorage.getItem(draftKey(answer));
      report("Saving…");
      if (draft) await ask("mark", { id: answer.id, ...JSON.parse(draft) });
      if (draft === localStorage.getItem(draftKey(answer))) {
        localStorage.removeItem(draftKey(answer));
        unsaved.delete(answer);
      }
    }
    report("Saved");
  } catch (error) {
    reportFault("Not saved yet, but kept in this browser.", error);
    setTimeout(flush, 3000);
  }
  isSaving = false;
}

const { assignment, questions } = await ask("overview").catch((error) => {
  reportFault("The answers cannot be shown.", error);
  throw error;
});
let question, answer;

async function showParts(box, written) {
  box.dataset.written = written;
  box.replaceChildren();
  try {
    const parts = await ask(written);
    if (box.dataset.written !== written) return;
    const shown = parts.map(({ kind, content }) =>
      kind === "figure"
        ? make("img", { src: content, alt: "A figure from the answer" })
        : make("pre", { className: kind, textContent: content }),
    );
    box.replaceChildren(...(shown.length ? shown : [make("p", { textContent: "No answer." })]));
  } catch (error) {
    reportFault("This answer cannot be shown.", error);
  }
}

// The comment holds the ticked remarks, each with its marks, so marks.csv needs nothing more.
const signed = (marks) => (marks < 0 ? `−${-marks}` : `+${marks}`);
const wording = ([text, marks]) => `${text} [${signed(marks)}]`;
const isTicked = (remark) => answer.comment.includes(wording(remark));

function toggle(remark) {
  const text = wording(remark);
  const comment = isTicked(remark) ? answer.comment.replace(text, "") : `${answer.comment} ${text}`;
  answer.comment = comment.replace(/\s+/g, " ").trim();
  const ticked = question.rubric.filter(isTicked);
  const start = question.rubric.some(([, marks]) => marks > 0) ? 0 : question.marks;
  const sum = ticked.reduce((total, [, marks]) => total + marks, start);
  const mark = Math.min(Math.max(Math.round(sum * 100) / 100, 0), question.marks);
  if (remark[1] === 0) give(answer.mark); // only a comment
  else give(ticked.some(([, marks]) => marks) ? mark : null);
}

function give(mark) {
  Object.assign(answer, { mark, stale: answer.stale && mark === null });
  save(answer);
  showMark();
}

function showMark() {
  if (document.activeElement !== $("mark")) $("mark").value = answer.mark ?? "";
  if (document.activeElement !== $("comment")) $("comment").value = answer.comment;
  $("stale").hidden = !answer.stale;
  $("rubric").querySelectorAll("input").forEach((box, at) => (box.checked = isTicked(question.rubric[at])));
  const papers = (answers) => answers.reduce((total, { count }) => total + count, 0);
  $("done").max = papers(question.answers);
  $("done").value = papers(question.answers.filter(({ mark }) => mark !== null));
  $("progress").textContent = `${$("done").value} of ${$("done").max} papers marked`;
}

function showRubric() {
  const rows = question.rubric.map((remark, at) => {
    const row = make("label");
    row.append(
      make("input", { type: "checkbox", onchange: () => toggle(remark) }),
      at < 9 ? make("kbd", { textContent: at + 1 }) : "",
      make("span", { textContent: remark[0] }),
      make("b", { textContent: signed(remark[1]) }),
    );
    return row;
  });
  $("rubric").replaceChildren(...rows);
}

function show(nextQuestion, at) {
  if (question !== nextQuestion) {
    question = nextQuestion;
    $("question").value = question.name;
    $("text").textContent = question.text;
    $("marks").textContent = $("mark").max = question.marks;
    showParts($("model"), question.model);
    showRubric();
  }
  at = Math.min(Math.max(at, 0), question.answers.length - 1);
  answer = question.answers[at];
  $("controls").disabled = !answer;
  if (!answer) {
    $("position").textContent = "Nobody has answered this question.";
    return $("answer").replaceChildren();
  }
  history.replaceState(null, "", `#${questions.indexOf(question)}-${at}`);
  const shared = answer.count > 1 ? `, the same in ${answer.count} papers` : "";
  $("position").textContent = `Answer ${at + 1} of ${question.answers.length}${shared}`;
  if (isTyping(document.activeElement)) document.activeElement.blur();
  showParts($("answer"), answer.written);
  showMark();
}

const isTyping = (element) => element.matches("textarea, input:not([type=checkbox])");
const move = (by) => show(question, question.answers.indexOf(answer) + by);

function nextUnmarked() {
  const all = questions.flatMap((one) => one.answers.map((other, at) => ({ one, other, at })));
  const here = all.findIndex(({ other }) => other === answer) + 1;
  const next = [...all.slice(here), ...all.slice(0, here)].find(({ other }) => other.mark === null);
  if (next) show(next.one, next.at);
  else if (!unsaved.size) report("All are marked and saved. Press Ctrl+C in the terminal to write the grades.");
}

const KEYS = {
  0: () => give(0),
  f: () => give(question.marks),
  m: () => $("mark").select(),
  c: () => $("comment").focus(),
  arrowleft: () => move(-1),
  arrowright: () => move(1),
  enter: nextUnmarked,
};

document.onkeydown = (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !answer) return;
  if (key === "Escape") return target.blur();
  if (isTyping(target) && (key !== "Enter" || target.form)) return;
  if (target.matches("select") || (key === "Enter" && target.matches("button, summary"))) return;
  if (target === $("mark") && !target.validity.valid) return;
  const remark = question.rubric[key - 1];
  const action = remark ? () => toggle(remark) : KEYS[key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
};
$("mark").oninput = ({ target }) => {
  if (target.validity.valid) return give(target.value === "" ? null : target.valueAsNumber);
  give(null); // or "25" would leave the 2 that was typed first
  target.reportValidity();
};
$("comment").oninput = ({ target }) => {
  answer.comment = target.value;
  give(answer.mark);
};
$("remark").onsubmit = async (event) => {
  event.preventDefault();
  const { text, marks } = event.target.elements;
  try {
    const owner = question;
    owner.rubric = await ask("remark", { question: owner.name, text: text.value, marks: marks.valueAsNumber });
    event.target.reset();
    document.activeElement.blur();
    showRubric();
    showMark();
  } catch (error) {
    reportFault("The remark is not added.", error);
  }
};
$("previous").onclick = () => move(-1);
$("next").onclick = () => move(1);
$("unmarked").onclick = nextUnmarked;
$("question").onchange = ({ target }) => {
  show(questions[target.selectedIndex], 0);
  target.blur();
};

$("assignment").textContent = assignment;
$("question").append(...questions.map(({ name }) => new Option(name)));
for (const one of questions.flatMap(({ answers }) => answers)) {
  const draft = localStorage.getItem(draftKey(one));
  if (draft) save(Object.assign(one, JSON.parse(draft)));
}
const [first, at] = location.hash.slice(1).split("-").map(Number);
show(questions[first] ?? questions[0], at || 0);
