export const secret = "a secret for the manual";
