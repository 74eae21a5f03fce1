const dot = Object.assign(document.createElement("canvas"), { width: 12, height: 12 });
dot.getContext("2d").fillRect(4, 4, 4, 4);

export const iconFor = () => dot;
export const namedIcon = () => dot;
