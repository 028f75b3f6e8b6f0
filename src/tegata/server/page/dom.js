// What the other modules share. Text enters the page only as textContent or as an attribute, never as markup.

export const byId = (id) => document.getElementById(id);

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Write "1 sample" or "2,000 samples". */
export function counted(number, one, many = `${one}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}
