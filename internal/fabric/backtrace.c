#include "crash.h"

#ifdef __GLIBC__

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <ucontext.h>
#include <unistd.h>

void fabt_load_unwinder(void)
{
	void *frame;
	backtrace(&frame, 1);
}

// A provider's functions are not exported, so only the file's own symbol table
// names them. The mapping stays, since the process is about to die.
static const char *function_at(const char *path, uintptr_t offset)
{
	struct stat file;
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return 0;
	char *image = fstat(fd, &file) ? MAP_FAILED : mmap(0, file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (image == MAP_FAILED || (size_t)file.st_size < sizeof(ElfW(Ehdr)))
		return 0;
	ElfW(Ehdr) *header = (void *)image;
	ElfW(Shdr) *sections = (void *)(image + header->e_shoff);
	if (header->e_shoff + header->e_shnum * sizeof *sections > (size_t)file.st_size)
		return 0;
	for (ElfW(Shdr) *table = sections; table < sections + header->e_shnum; table++) {
		ElfW(Sym) *symbols = (void *)(image + table->sh_offset);
		for (size_t i = 0; table->sh_type == SHT_SYMTAB && i < table->sh_size / sizeof *symbols; i++)
			if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC && offset - symbols[i].st_value < symbols[i].st_size)
				return image + sections[table->sh_link].sh_offset + symbols[i].st_name;
	}
	return 0;
}

// The offset is the one that addr2line takes.
static void say_frame(int depth, char *pc)
{
	Dl_info where;
	struct link_map *object;
	if (!dladdr1(pc, &where, (void **)&object, RTLD_DL_LINKMAP)) {
		fabt_say("  #%d ? (%p)", depth, pc);
		return;
	}
	uintptr_t offset = (uintptr_t)pc - object->l_addr;
	const char *name = function_at(*object->l_name ? object->l_name : "/proc/self/exe", offset) ?: where.dli_sname;
	fabt_say("  #%d %s (%s+%#lx)", depth, name ?: "?", where.dli_fname, (unsigned long)offset);
}

// interrupted is where the signal struck. The unwinder cannot start from a call
// through a bad pointer, so that call is undone.
static void *interrupted(siginfo_t *info, ucontext_t *context)
{
#if defined(__x86_64__)
	greg_t *r = context->uc_mcontext.gregs;
	if (info->si_signo == SIGSEGV && info->si_code > 0 && info->si_code != SI_KERNEL && info->si_addr == (void *)r[REG_RIP]) {
		r[REG_RIP] = *(greg_t *)r[REG_RSP] - 1;
		r[REG_RSP] += sizeof(greg_t);
	}
	return (void *)r[REG_RIP];
#elif defined(__aarch64__)
	mcontext_t *m = &context->uc_mcontext;
	if (info->si_signo == SIGSEGV && info->si_code > 0 && info->si_addr == (void *)m->pc)
		m->pc = m->regs[30] - 4;
	return (void *)m->pc;
#else
	return 0;
#endif
}

void fabt_backtrace(siginfo_t *info, void *context)
{
	void *frames[48], *pc = interrupted(info, context);
	int count = backtrace(frames, sizeof frames / sizeof *frames), first = 0;
	while (first < count && frames[first] != pc)
		first++;
	fabt_say("backtrace:");
	if (first == count) {
		first = 0;
		if (pc) // the unwinder did not get past Go's handler
			frames[0] = pc, count = 1;
	}
	// A return address may lie beyond the end of its function.
	for (int i = first; i < count; i++)
		say_frame(i - first, (char *)frames[i] - (i > first));
}

#else

void fabt_load_unwinder(void) {}

void fabt_backtrace(siginfo_t *info, void *context) { fabt_say("no backtrace: that needs glibc"); }

#endif
