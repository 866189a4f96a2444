# Builds test programs for Windows with a cross compiler, linked as toolchains/link.py links them.
inside := $(root)/src/duipai/toolchains/inside
VPATH := $(root)/tests/programs/idioms $(root)/tests/programs/windows
sources := $(filter-out mmap-% setrlimit-%,$(notdir $(wildcard $(VPATH:%=%/*.cpp))))
CXX := $(processor)-w64-mingw32-g++ -O2 -w
LDFLAGS := -static -s -Wl,--stack,0x10000000,-e,_duipai_enter,--wrap=_ZNSt13random_device9_M_getvalEv
header := $(out)/bits/stdc++.h

all: $(sources:%.cpp=$(out)/%.exe)

$(out)/%.exe: $(out)/%.o $(out)/duipai.o
	$(CXX) $(out)/duipai.o $< $(LDFLAGS) -o $@

$(out)/%.o: %.cpp $(header).gch
	$(CXX) -I$(out) -c $< -o $@

$(out)/duipai.o: $(wildcard $(inside)/*.[ch]) | $(header).gch
	$(CXX) -x c -std=gnu99 -c $(inside)/server_windows.c -o $@

$(header).gch:
	mkdir -p $(@D)
	echo '#include_next <bits/stdc++.h>' > $(header)
	$(CXX) -x c++-header $(header) -o $@

.SECONDARY:
