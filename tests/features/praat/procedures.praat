# Each prints a measure of the Sound whose number is in the variable "sound".
procedure cpps: .name$
    selectObject: sound
    To PowerCepstrogram: 60, 0.002, 5000, 50
    .value = Get CPPS: "no", 0.01, 0.001, 60, 330, 0.05, "Parabolic", 0.001, 0, "Straight", "Robust"
    appendInfoLine: .name$, " ", .value
endproc

procedure ltas: .prefix$
    selectObject: sound
    To Ltas: 1
    .value = Get slope: 0, 1000, 1000, 10000, "energy"
    appendInfoLine: .prefix$, "slope ", .value
    Compute trend line: 1, 10000
    .value = Get slope: 0, 1000, 1000, 10000, "energy"
    appendInfoLine: .prefix$, "tilt ", .value
endproc
