// The dialog closes only once its message is stored, so a refusal loses nothing that was typed.
document.body.addEventListener("mail-sent", () => document.getElementById("dialog").close());
