// On AZERTY and non-Latin layouts, go by a key's place when its character is no use.
export function letterOf(event) {
  const key = /^[a-z0-9]$/i.test(event.key) ? event.key : event.code.match(/^(?:Digit|Key)(.)$/)?.[1];
  return key?.toLowerCase();
}

// The second half of a double tap would answer what nobody has read.
export function onTap(button, action) {
  button.addEventListener("click", (event) => event.detail < 2 && action());
}
