# A script that writes OUTPUT, a C file with a name for this build of LIBRARY.
#
# Accel-Sim's launcher looks in the executable for a string that starts with "accelsim-commit", and
# keeps one copy for each. If a rebuild left the name alone, jobs would run the old copy.
file(SHA256 ${LIBRARY} hash)
string(SUBSTRING ${hash} 0 10 hash)
file(WRITE ${OUTPUT}
     "const char warploom_build_name[] = \"accelsim-commit-warploom-${VERSION}-${hash}\";\n")
