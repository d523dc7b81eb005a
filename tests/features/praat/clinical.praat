# CPPS, slope and tilt of one file, printed as lines of "name value".
form Clinical
    sentence file
endform

sound = Read from file: file$
Subtract mean
@cpps: "cpps"
@ltas: "ltas_"

include procedures.praat
