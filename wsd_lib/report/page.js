"use strict";

const RESULTS = 60;
const RULES_SHOWN = 3;
const number = new Intl.NumberFormat("en").format;
const byId = (id) => document.getElementById(id);
const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

// Strings become text nodes here and nowhere else, so a corpus cannot inject markup.
function make(selector, ...children) {
  const [tag, className] = selector.split(".");
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

async function unpack(element) {
  const bytes = Uint8Array.from(atob(element.textContent), (c) => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function link(lemma, pos, ...children) {
  const anchor = make("a", ...children);
  anchor.href = `#${encodeURIComponent(lemma)}/${pos}`;
  return anchor;
}

function bar(share) {
  const filled = make("div");
  filled.style.width = `${100 * share}%`;
  return make("div.bar", filled);
}

const row = (left, right) => make("div.row", make("span", ...left), make("span", right));

function example(text) {
  const [before, word, after] = text.split("\t");
  return make("p.example", before, make("mark", word), after);
}

function ruleView([collocation, count, total, weight, pinned, examples]) {
  const support = pinned ? "pinned" : `${number(count)} of ${number(total)} · weight ${weight.toFixed(1)}`;
  const name = make("b", collocation.replace(/ -(\S+)-> /, " –$1→ "));
  return make("div.rule", row([name], make("small", support)), ...(examples ?? []).map(example));
}

function senseView([key, gloss, share, ruleCount, rules, examples]) {
  const list = make("div.rules", ...rules.slice(0, RULES_SHOWN).map(ruleView));
  if (!rules.length) list.append(...(examples ?? []).map(example));
  if (rules.length > RULES_SHOWN) {
    const more = make("details", make("summary", counted(ruleCount - RULES_SHOWN, "more rule")));
    more.append(...rules.slice(RULES_SHOWN).map(ruleView));
    if (ruleCount > rules.length) more.append(make("small", "The weakest are left out. An export has them all."));
    list.append(more);
  }
  const percent = make("b", share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
  return make("section", row([make("h3", gloss)], percent), bar(share), make("code.soft", key), list);
}

async function wordView(report, at) {
  const [lemma, pos, sentences, rules] = report.words[at];
  const shard = await unpack(document.querySelectorAll("script.shard")[Math.floor(at / report.shardSize)]);
  const senses = shard[at % report.shardSize].sort((a, b) => b[2] - a[2]);
  const facts = make("small", `${pos} · ${counted(sentences, "sentence")} · ${counted(rules, "rule")}`);
  return [make("h2", lemma.replaceAll("_", " "), " ", facts), ...senses.map(senseView)];
}

function changeView({ lemma, pos, template, collocation, old, new: now, count }) {
  const name = link(lemma, pos, template === "default" ? `${lemma} (commonest sense)` : collocation);
  const senses = make("code.soft", [old, now].filter(Boolean).join(" → "));
  return make("div.rule", row([name, " ", senses], make("small", counted(count, "sentence"))));
}

function overview({ funnel, changes }) {
  const most = Math.max(1, ...funnel.map((step) => step.count));
  const steps = funnel.map(({ name, count, details }) =>
    make("div.step", row([make("b", name)], make("b", number(count))), bar(count / most),
      ...Object.entries(details).map(([why, n]) => make("small", row([why], number(n))))));
  const kinds = changes?.kinds.map(([kind, count, some]) =>
    make("details", make("summary", `${number(count)} ${kind}`), ...some.map(changeView),
      count > some.length ? make("small", "These are the best supported. wsd rules diff lists all.") : ""));
  return [
    make("section", make("h2", "From sentences to rules"), ...steps),
    make("section", make("h2", changes ? `Changes since run ${changes.since}` : "Changes"),
      ...(kinds ?? [make("p.soft", "The store has no earlier run to compare with.")])),
  ];
}

function search(report) {
  const query = byId("search").value.normalize().trim().toLowerCase().replace(/\s+/g, "_");
  const closeness = (lemma) => (lemma === query ? 0 : lemma.startsWith(query) ? 1 : 2);
  const found = report.words
    .filter(([lemma]) => lemma.includes(query))
    .sort((a, b) => closeness(a[0]) - closeness(b[0]) || b[3] - a[3] || b[2] - a[2]);
  const items = found.slice(0, RESULTS).map(([lemma, pos, , rules]) =>
    make("li", link(lemma, pos, lemma.replaceAll("_", " "), make("small", pos), make("small", counted(rules, "rule")))));
  byId("results").replaceChildren(...(items.length ? items : [make("li.soft", "No mined word matches.")]));
}

async function route(report) {
  const wanted = location.hash;
  const [lemma, pos] = wanted.slice(1).split("/").map(decodeURIComponent);
  const at = report.words.findIndex((word) => word[0] === lemma && word[1] === pos);
  const view = at < 0 ? overview(report) : await wordView(report, at);
  if (location.hash !== wanted) return;
  byId("view").replaceChildren(...view);
  scrollTo(0, 0);
}

unpack(document.querySelector("script.overview")).then((report) => {
  document.title = byId("name").textContent = `Word sense rules: ${report.name}`;
  byId("about").textContent = report.about;
  byId("search").addEventListener("input", () => search(report));
  byId("search").addEventListener("keydown", (event) => {
    if (event.key === "Enter") document.querySelector("#results a")?.click();
  });
  addEventListener("hashchange", () => route(report));
  search(report);
  route(report);
});
