export const $ = (id) => document.getElementById(id);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function say(sentence, warning = false) {
  $("news").textContent = sentence;
  $("news").classList.toggle("warning", warning);
}

export function clock(ms, decimals = 1) {
  const scale = 10 ** decimals, seconds = Math.round((ms / 1000) * scale) / scale;
  return `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0")}`;
}

const COLOURS = ["#0d6b62", "#a34e00", "#4a4fb5", "#a62a6c", "#4d6b00", "#00639b", "#7a3fa0", "#6b5a3c"];
export const colourOf = (speaker) => COLOURS[speaker % COLOURS.length];
