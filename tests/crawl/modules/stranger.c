/* stranger - a library that is no module. */
const int stranger = 1;
